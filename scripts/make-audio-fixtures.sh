#!/bin/sh
# Makes tests/fixtures/audio with the real programs. Needs flac, sox and ffmpeg.
set -eu
cd "$(dirname "$0")/.."
speech=$PWD/tests/fixtures/sources/speech.wav
mkdir -p tests/fixtures/audio
find tests/fixtures/audio -type f ! -name README.md -delete
cd tests/fixtures/audio

# Each in a file of its own, beside what ffmpeg decodes its first channel to.
coded() {
  name=$1
  decoder=$2
  shift 2
  ffmpeg -v error -i "$speech" -fflags +bitexact -flags +bitexact "$@" "$name"
  ffmpeg -v error -c:a "$decoder" -i "$name" -af 'pan=mono|c0=c0' -f s16le "$name.raw"
}
coded speech.mp3 mp3float -b:a 32k
coded stereo.mp3 mp3float -ar 22050 -af 'pan=stereo|c0=c0|c1=0.5*c0' -q:a 5 -write_id3v1 1 -metadata title=Speech
coded speech.opus libopus -b:a 24k
coded speech.ogg vorbis -c:a libvorbis
coded opus.webm libopus -c:a libopus -b:a 24k
coded vorbis.webm vorbis -c:a libvorbis

ffmpeg -v error -i "$speech" -fflags +bitexact -c:a flac flac.oga
ffmpeg -v error -i "$speech" -fflags +bitexact -c:a flac -strict -2 -f mp4 flac.m4a
ffmpeg -v error -i "$speech" -fflags +bitexact -flags +bitexact aac.m4a

flac -s --no-padding -b 256 "$speech" -o speech.flac
flac -s --no-padding -b 576 "$speech" -o blocks.flac
ffmpeg -v error -i "$speech" -fflags +bitexact -metadata_header_padding 0 -f flac - >piped.flac
sox -D "$speech" -b 24 wide.wav remix 1 1v0.3 trim 0 400s
flac -s --no-padding --channel-map=none wide.wav -o wide.flac
