#!/bin/sh
# Makes tests/fixtures/sources with the real programs. Needs Kaldi, sox, GNU tar and Python with NumPy.
set -eu
cd "$(dirname "$0")/.."
speech=$PWD/public/demo/recordings/conf-muted.wav
find tests/fixtures/sources -type f ! -name README.md -delete
cd tests/fixtures/sources

# A fifth of a second of speech, and Kaldi's features of it.
sox -D "$speech" speech.wav trim 0.3 0.2
echo 'speech speech.wav' >wav.scp
printf 'early speech 0.0 0.0831\nlate speech 0.10006 -1\n' >segments
features() {
  name=$1
  shift
  printf '%s\n' --sample-frequency=8000 --dither=0 "$@" >"$name.conf"
  "compute-${name%%-*}-feats" --config="$name.conf" scp:wav.scp "ark:$name.ark"
}
features mfcc
features mfcc-other --snip-edges=false --window-type=hanning --frame-length=32 --frame-shift=8 --num-mel-bins=30 \
  --num-ceps=20 --cepstral-lifter=0 --preemphasis-coefficient=0.9 --use-energy=false --high-freq=3400
features fbank --use-energy=true --window-type=rectangular --low-freq=100
extract-segments --min-segment-length=0 scp:wav.scp segments ark:- |
  compute-mfcc-feats --config=mfcc.conf ark:- ark:segments.ark

# The first 64 samples in every coding, and what sox decodes each to.
coded() {
  name=$1
  shift
  sox -D speech.wav "$@" "$name" trim 0 64s
  sox -D "$name" -t f32 -L -c 1 "$name.f32"
}
coded u8.wav -b 8
coded s24-stereo.wav -b 24 -c 2
coded s32.wav -b 32
coded f32.wav -e float -b 32
coded f64.wav -e float -b 64
coded alaw.wav -e a-law
coded ulaw.wav -e u-law
coded rifx.wav -B
coded little.sph -L
coded big.sph -B
sox -D speech.wav -e ima-adpcm adpcm.wav trim 0 64s

python3 - <<'PYTHON'
import numpy, zipfile
values = numpy.arange(24).reshape(2, 3, 4) - 5
for name, kind in dict(f2='<f2', f4='<f4', f8be='>f8', i2='<i2', i8='<i8').items():
    numpy.save(name, values[0].astype(kind))
numpy.save('fortran', numpy.asfortranarray(values.astype('f4')))
numpy.save('strings', numpy.array(['yes', 'nö']))
numpy.save('objects', numpy.array([{}]))
numpy.savetxt('savetxt.txt', values[0], header='a b c d')
# Limits of 0 bring out the 64-bit records that otherwise take 4 GB.
zipfile.ZIP64_LIMIT = zipfile.ZIP_FILECOUNT_LIMIT = 0
with zipfile.ZipFile('zip64.zip', 'w', zipfile.ZIP_DEFLATED) as bundle:
    for name in 'wav.scp', 'u8.wav':
        bundle.writestr(zipfile.ZipInfo('inner/' + name), open(name, 'rb').read(), zipfile.ZIP_DEFLATED)
PYTHON
tar czf bundle.tar.gz --mtime=@0 --owner=0 --group=0 --numeric-owner --transform 's,^,./inner/,' wav.scp u8.wav
