#!/usr/bin/env bash
# Makes the demo corpus in public/demo: trains Kaldi monophones on Asterisk's prompts and aligns them.
# Usage: scripts/make-demo.sh [WORK_DIR]     WORK_DIR keeps the models and logs; by default they are removed.
set -euo pipefail
export LC_ALL=C

scripts=$(cd "$(dirname "$0")" && pwd)
demo=$scripts/../public/demo
sounds=/usr/share/asterisk/sounds/en_US_f_Allison
transcripts=/usr/share/doc/asterisk-core-sounds-en/core-sounds-en.txt.gz
dictionary=/usr/share/pocketsphinx/model/en-us/cmudict-en-us.dict

recordings=5

source "$scripts/kaldi-monophones.sh"

fail() {
  echo "make-demo: $1" >&2
  exit 1
}

check_tools() {
  for file in "$sounds" "$transcripts" "$dictionary"; do
    [[ -e $file ]] ||
      fail "$file is missing. Run: apt-get install asterisk-core-sounds-en-wav asterisk-core-sounds-en pocketsphinx-en-us"
  done
  for program in gmm-init-mono fstcompile; do
    command -v $program >/dev/null ||
      fail "$program is not on PATH. Install Kaldi: micromamba install -c conda-forge 'kaldi=5.5.1172=cpu*'"
  done
}

# Writes lexicon, text and wav.scp. A prompt with a word that has no pronunciation is left out.
prepare_prompts() {
  sed -E 's/\([0-9]+\)//' "$dictionary" "$scripts/demo/extra-words.dict" >all-words
  zcat "$transcripts" | grep -E '^[^; ]+:' >prompts
  cut -d: -f2- prompts | tr '[:upper:]' '[:lower:]' | sed -Ef "$scripts/demo/spoken.sed" |
    paste -d' ' <(cut -d: -f1 prompts) - |
    awk 'NR == FNR { known[$1]; next }
         { for (i = 2; i <= NF; i++) if (!($i in known)) next }
         NF > 1' all-words - |
    while read -r name words; do
      if [[ -f $sounds/$name.wav ]]; then echo "${name//\//-} $sounds/$name.wav $words"; fi
    done | sort >usable
  cut -d' ' -f1,2 usable >wav.scp
  cut -d' ' -f1,3- usable >text
  awk 'NR == FNR { for (i = 2; i <= NF; i++) used[$i]; next } $1 in used' text all-words >lexicon
}

# Some prompts are cut from the same take as others that begin alike, so the opening words decide the set.
split_sets() {
  while read -r key words; do
    read -r checksum _ < <(cut -d' ' -f1-4 <<<"$words" | cksum)
    if ((checksum % 10 == 0)); then echo "$key" >&3; else echo "$key"; fi
  done <text >train.keys 3>cv.keys
}

compute_features() {
  compute-mfcc-feats --sample-frequency=8000 --dither=0 --use-energy=false scp:wav.scp ark:raw.ark
  subset-feats --include=train.keys ark:raw.ark ark:- | compute-cmvn-stats --binary=false ark:- cmvn.txt
  apply-cmvn cmvn.txt ark:raw.ark ark:mfcc.ark
  add-deltas ark:mfcc.ark ark:deltas.ark
}

align() {
  train_monophones
  ali-to-phones --per-frame mono.mdl ark:ali.ark ark,t:- |
    awk '{ for (i = 2; i <= NF; i++) $i--; print }' >labels
}

keep_keys() {
  awk 'NR == FNR { wanted[$1]; next } $1 in wanted' "$1" "$2"
}

publish() {
  rm -rf "$demo"/{train,cv,recordings}
  mkdir -p "$demo"/{train,cv,recordings}
  for set in train cv; do
    keep_keys labels $set.keys >$set.aligned
    subset-feats --include=$set.aligned ark:mfcc.ark ark:- | copy-feats --compress ark:- "ark:$demo/$set/feats.ark"
    keep_keys $set.aligned labels | copy-int-vector ark:- "ark:$demo/$set/phones.ark"
  done
  awk 'NR > 1 { print $1, $2 - 1 }' phones >"$demo/phones.txt"
  cp cmvn.txt "$demo"

  keep_keys cv.aligned text |
    awk -v most=$recordings 'NF > 4 && NF < 10 && !opening[$2]++ && n++ < most' >"$demo/recordings/text"
  keep_keys "$demo/recordings/text" wav.scp | while read -r key path; do cp "$path" "$demo/recordings/$key.wav"; done
}

check_tools
work=${1:-$(mktemp -d)}
mkdir -p "$work"
cd "$work"
trap '(($? == 0)) || echo "make-demo: failed; see $PWD/log" >&2' EXIT
{
  prepare_prompts
  prepare_language
  split_sets
  compute_features
  align
  publish
} 2>log
echo "Aligned $(wc -l <labels) of $(wc -l <prompts) prompts: $(wc -l <train.aligned) train, $(wc -l <cv.aligned) cv."
(($# > 0)) || rm -r "$work"
