#!/usr/bin/env bash
# Usage: kaldi.sh DATA_DIR LEXICON WORK_DIR     Trains monophones, and prints their alignment as a CTM of phones.
set -euo pipefail
export LC_ALL=C
source "$(dirname "$0")/../../scripts/kaldi-monophones.sh"

mkdir -p "$3"
cp "$1"/{text,wav.scp,utt2spk} "$3"
cp "$2" "$3/lexicon"
cd "$3"
{
  awk '{ keys[$2] = keys[$2] " " $1 } END { for (speaker in keys) print speaker keys[speaker] }' utt2spk >spk2utt
  compute-mfcc-feats --dither=0 --use-energy=false scp:wav.scp ark,scp:raw.ark,raw.scp
  compute-cmvn-stats --spk2utt=ark:spk2utt scp:raw.scp ark:cmvn.ark
  apply-cmvn --utt2spk=ark:utt2spk ark:cmvn.ark scp:raw.scp ark:- | add-deltas ark:- ark:deltas.ark
  prepare_language
  train_monophones
  ali-to-phones --ctm-output mono.mdl ark:ali.ark - | awk 'NR == FNR { name[$2] = $1; next } { $5 = name[$5]; print }' phones -
} 2>log
