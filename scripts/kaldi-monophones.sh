# Kaldi's monophones, for the scripts that source this file. In the working folder, they give `lexicon`, `text` and
# `deltas.ark`, and get `phones`, `mono.mdl` and `ali.ark`.
passes=30
gaussians=1500

# Writes the symbol tables, the lexicon transducer with optional silence between words, and the HMM topology.
prepare_language() {
  { printf '<eps>\nSIL\n' && cut -d' ' -f2- lexicon | tr ' ' '\n' | sort -u; } | awk '{ print $1, NR - 1 }' >phones
  { echo '<eps>' && cut -d' ' -f1 lexicon | sort -u; } | awk '{ print $1, NR - 1 }' >words
  awk 'NR == FNR { id[$1] = $2; next } { for (i = 2; i <= NF; i++) $i = id[$i]; print }' words text >text.int

  # State 0 is before an optional silence and state 1 before a word.
  awk 'BEGIN { half = log(2); states = 2; print 0, 1, "<eps> <eps>", half; print 0, 1, "SIL <eps>", half }
       { from = 1
         for (i = 2; i <= NF; i++) { to = i == NF ? 0 : states++; print from, to, $i, i == 2 ? $1 : "<eps>"; from = to } }
       END { print 1 }' lexicon |
    fstcompile --isymbols=phones --osymbols=words | fstarcsort --sort_type=olabel >L.fst

  {
    echo "<Topology> <TopologyEntry> <ForPhones> $(awk 'NR > 1 { print $2 }' phones) </ForPhones>"
    for state in 0 1 2; do
      echo "<State> $state <PdfClass> $state <Transition> $state 0.75 <Transition> $((state + 1)) 0.25 </State>"
    done
    echo '<State> 3 </State> </TopologyEntry> </Topology>'
  } >topo
}

# Viterbi training from a flat start. The Gaussians grow over the first two thirds of the passes.
train_monophones() {
  gmm-init-mono --train-feats=ark:deltas.ark topo 39 mono.mdl tree
  compile-train-graphs tree mono.mdl L.fst ark:text.int ark:graphs.ark
  align-equal-compiled ark:graphs.ark ark:deltas.ark ark:ali.ark
  for ((pass = 0; pass < passes; pass++)); do
    local target=$((gaussians * pass * 3 / (2 * passes)))
    gmm-acc-stats-ali mono.mdl ark:deltas.ark ark:ali.ark stats
    gmm-est --min-gaussian-occupancy=3 --power=0.25 --mix-up=$((target < gaussians ? target : gaussians)) \
      mono.mdl stats mono.mdl
    gmm-align-compiled --transition-scale=1 --acoustic-scale=0.1 --self-loop-scale=0.1 --beam=20 --retry-beam=80 \
      mono.mdl ark:graphs.ark ark:deltas.ark ark:ali.ark
  done
}
