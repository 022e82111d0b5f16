#!/usr/bin/env bash
# Writes tests/fixtures/kaldi with real Kaldi, which must be on the PATH, from seeded random numbers.
set -euo pipefail
folder="$(dirname "$0")/../tests/fixtures/kaldi"
rm -rf "$folder" && mkdir -p "$folder" && cd "$folder"
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT

# The same numbers from any awk.
random='function random() { seed = seed * 16807 % 2147483647; return seed / 2147483647 } BEGIN { seed = 12345 }'

printf '%s\n' 'ann_1 40' 'ann_2 33' 'bob_1 52' 'bob_2 7' >"$work/lengths"
sed -E 's/^(([a-z]+)_.) .*/\1 \2/' "$work/lengths" >utt2spk
printf '%s\n' 'ann ann_1 ann_2' 'bob bob_1 bob_2' >"$work/spk2utt"

## Matrices
awk "$random"'{ print $1, "["
  for (t = 0; t < $2; t++) { for (d = 1; d <= 5; d++) printf " %.4f", 10 * d + 3 * d * (random() - 0.5); print "" }
  print "]" }' "$work/lengths" | copy-feats ark:- ark,scp:feats.ark,feats.scp
copy-feats ark:feats.ark ark,t:feats.txt
for method in 1 2 3 4 5 6 7; do
  copy-feats --compress=true --compression-method=$method ark:feats.ark ark:method$method.ark
  copy-feats ark:method$method.ark ark:method$method.decoded.ark
done

## Front end
compute-cmvn-stats --spk2utt="ark:$work/spk2utt" ark:feats.ark ark:cmvn.ark
compute-cmvn-stats ark:feats.ark global.cmvn
apply-cmvn --norm-vars=true --utt2spk=ark:utt2spk ark:cmvn.ark ark:feats.ark ark:- | add-deltas ark:- ark:normalised.ark
apply-cmvn global.cmvn ark:feats.ark ark:centred.ark
splice-feats --left-context=3 --right-context=2 ark:normalised.ark ark:spliced.ark

## A transition model of two phones with two states each, and alignments for it
cat >"$work/topo" <<TOPOLOGY
<Topology> <TopologyEntry> <ForPhones> 1 2 </ForPhones>
<State> 0 <PdfClass> 0 <Transition> 0 0.5 <Transition> 1 0.5 </State>
<State> 1 <PdfClass> 1 <Transition> 1 0.5 <Transition> 2 0.5 </State>
<State> 2 </State> </TopologyEntry> </Topology>
TOPOLOGY
gmm-init-mono "$work/topo" 5 final.mdl "$work/tree"
copy-transition-model --binary=false final.mdl transitions.txt
# State s leaves by id 2s + 2 and loops by id 2s + 1. Kaldi's alignments put the exit first.
awk '{ printf "%s", $1; states = 2 * int(($2 + 7) / 8)
  for (s = 0; s < states; s++) {
    frames = int($2 * (s + 1) / states) - int($2 * s / states)
    for (t = 0; t < frames; t++) printf " %d", 2 * (s % 4) + (t == 0 ? 2 : 1)
  }
  print "" }' "$work/lengths" | copy-int-vector ark:- ark,t:- | gzip -n >ali.1.gz
ali-to-pdf final.mdl 'ark:gunzip -c ali.1.gz |' ark,scp:pdfs.ark,pdfs.scp
copy-int-vector ark:pdfs.ark ark,t:pdfs.txt
ali-to-phones --per-frame final.mdl 'ark:gunzip -c ali.1.gz |' ark,t:phones.txt

## Soft targets, frame weights and examples
awk '{ printf "%s", $1; for (t = 0; t < $2; t++) printf " [ %d 0.75 %d 0.25 ]", t % 4, (t + 1) % 4; print "" }' \
  "$work/lengths" | copy-post ark:- ark:soft.ark
copy-post ark:soft.ark ark,t:soft.txt
awk '{ printf "%s [", $1; for (t = 0; t < $2; t++) printf " %g", t % 3 / 2; print " ]" }' "$work/lengths" |
  copy-vector ark:- ark:weights.ark
copy-vector ark:weights.ark ark,t:weights.txt
tail -n 2 feats.scp >"$work/bob.scp"
ali-to-post ark:pdfs.ark ark:- | nnet-get-egs --left-context=5 --right-context=4 "scp:$work/bob.scp" ark:- ark:bob.egs
