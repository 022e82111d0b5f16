#!/usr/bin/env bash
# Writes tests/fixtures/models with real Kaldi, which must be on the PATH: small random networks, and what
# Kaldi makes of the features in tests/fixtures/kaldi with them.
set -euo pipefail
folder="$(dirname "$0")/../tests/fixtures/models"
rm -rf "$folder" && mkdir -p "$folder" && cd "$folder"
work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT
feats=ark:../kaldi/feats.ark

initialise() { cat >"$work/proto" && nnet-initialize "$work/proto" "$1"; }
affine() { echo "<AffineTransform> <InputDim> $1 <OutputDim> $2 <BiasMean> 0 <BiasRange> 1 <ParamStddev> 0.4 ${3:-}"; }
splice() { echo "<Splice> <InputDim> $1 <OutputDim> $2 <BuildVector> $3 </BuildVector>"; }
normalising() { nnet-forward "$1" $feats ark:- | compute-cmvn-stats ark:- - | cmvn-to-nnet - -; }

## nnet1: a transform and a network, as the recipes make them
splice 5 20 -2:1 | initialise "$work/splice"
normalising "$work/splice" | nnet-concat "$work/splice" - transform.nnet
initialise net.nnet <<PROTO
$(affine 20 8)
<Sigmoid> <InputDim> 8 <OutputDim> 8
<LinearTransform> <InputDim> 8 <OutputDim> 7 <ParamStddev> 0.5 <LearnRateCoef> 0.25
<ParametricRelu> <InputDim> 7 <OutputDim> 7 <Alpha> 0.9 <Beta> 0.1
<Dropout> <InputDim> 7 <OutputDim> 7 <DropoutRate> 0.25
$(affine 7 6 '<LearnRateCoef> 0.5 <BiasLearnRateCoef> 0.125')
<Tanh> <InputDim> 6 <OutputDim> 6
$(affine 6 4)
<Softmax> <InputDim> 4 <OutputDim> 4
PROTO
nnet-copy --binary=false net.nnet net.txt
analyze-counts --binary=false ark:../kaldi/pdfs.ark counts.txt
nnet-forward --feature-transform=transform.nnet net.nnet $feats ark:net.posterior.ark
nnet-forward --feature-transform=transform.nnet --class-frame-counts=counts.txt --apply-log=true net.nnet $feats ark:net.loglike.ark

## nnet1: sparse splices that come late, within parallel components
cmvn-to-nnet ../kaldi/global.cmvn "$work/cmvn"
{ splice 2 6 '-3 0 4' && affine 6 3; } | initialise "$work/left"
{ affine 4 2 && echo '<Tanh> <InputDim> 2 <OutputDim> 2' && splice 2 4 '1 -1'; } | initialise "$work/right"
initialise "$work/late" <<PROTO
$(affine 5 4)
<Sigmoid> <InputDim> 4 <OutputDim> 4
<Copy> <InputDim> 4 <OutputDim> 6 <BuildVector> 4 1 1:4 </BuildVector>
<ParallelComponent> <InputDim> 6 <OutputDim> 7 <NestedNnet> $work/left $work/right </NestedNnet>
<BlockSoftmax> <InputDim> 7 <OutputDim> 7 <BlockDims> 3:4
PROTO
nnet-concat "$work/cmvn" "$work/late" late.nnet
nnet-forward late.nnet $feats ark:late.posterior.ark

## nnet2: two splices, with priors
cat >"$work/config" <<CONFIG
SpliceComponent input-dim=5 context=-1:0:1
AffineComponent input-dim=15 output-dim=6 param-stddev=0.01 bias-stddev=0.5
TanhComponent dim=6
SpliceComponent input-dim=6 context=-2:3
AffineComponent input-dim=12 output-dim=5 param-stddev=0.5 bias-stddev=0.5
RectifiedLinearComponent dim=5
AffineComponent input-dim=5 output-dim=4 param-stddev=0.5 bias-stddev=0.5
SoftmaxComponent dim=4
CONFIG
nnet-init "$work/config" nnet2.raw
nnet-am-init ../kaldi/final.mdl nnet2.raw - | nnet-adjust-priors - counts.txt nnet2.mdl
nnet-am-copy --binary=false nnet2.mdl nnet2.txt
nnet-am-compute nnet2.mdl $feats ark:nnet2.posterior.ark

## nnet2: the other affine components of the stock recipes, and "constant" columns that change
matrix() { awk -v rows="$1" -v cols="$2" 'BEGIN { print "["; for (r = 0; r < rows; r++) { for (c = 0; c < cols; c++) printf "%f ", sin(r * cols + c) / 40; print "" }; print "]" }'; }
matrix 8 15 >"$work/lda" && matrix 6 6 >"$work/linear"
cat >"$work/config" <<CONFIG
SpliceComponent input-dim=5 left-context=2 right-context=1 const-component-dim=2
FixedAffineComponent matrix=$work/lda
PermuteComponent dim=8
BlockAffineComponentPreconditioned input-dim=8 output-dim=6 num-blocks=2
TanhComponent dim=6
FixedLinearComponent matrix=$work/linear
ScaleComponent dim=6 scale=20
BlockAffineComponent input-dim=6 output-dim=9 num-blocks=3
AffineComponentPreconditioned input-dim=9 output-dim=5 max-change=10
TanhComponent dim=5
AffineComponentPreconditionedOnline input-dim=5 output-dim=4 rank-in=2 rank-out=2
SoftmaxComponent dim=4
CONFIG
nnet-init "$work/config" stock.raw
raw-nnet-copy --binary=false stock.raw stock.txt
nnet-compute stock.raw $feats ark:stock.posterior.ark

## nnet1: LSTMs whose cells are no multiple of 4 and reach their limit, after a delay and with a splice between them
{ splice 5 5 2 && echo '<LstmProjected> <InputDim> 5 <OutputDim> 3 <CellDim> 5 <ParamRange> 0.9 <CellClip> 0.8' &&
  splice 3 6 '-1 1' && echo '<BlstmProjected> <InputDim> 6 <OutputDim> 4 <CellDim> 4 <ParamRange> 1.5 <LearnRateCoef> 0.5' &&
  affine 4 4 && echo '<Softmax> <InputDim> 4 <OutputDim> 4'; } | initialise "$work/lstm"
nnet-concat "$work/cmvn" "$work/lstm" lstm.nnet
nnet-copy --binary=false lstm.nnet lstm.txt
nnet-forward lstm.nnet $feats ark:lstm.posterior.ark

## nnet1: stacked bottlenecks, whose splices each treat the ends anew; the last are within parallel components
{ affine 20 3 && echo '<Tanh> <InputDim> 3 <OutputDim> 3' && splice 3 9 '-5 0 5' && affine 9 6 &&
  echo "<ParallelComponent> <InputDim> 6 <OutputDim> 7 <NestedNnet> $work/left $work/right </NestedNnet>"; } |
  initialise "$work/stacked"
nnet-concat transform.nnet "$work/stacked" stacked.nnet
nnet-forward stacked.nnet $feats ark:stacked.posterior.ark

## nnet2: the p-norm, maxout and multisplice recipes, mixed up
matrix 8 14 >"$work/lda"
cat >"$work/config" <<CONFIG
SpliceComponent input-dim=5 context=-1:0:1 const-component-dim=1
FixedAffineComponent matrix=$work/lda
PowerComponent dim=8 power=0.5
AffineComponentPreconditionedOnline input-dim=8 output-dim=15 rank-in=2 rank-out=2
PnormComponent input-dim=15 output-dim=3 p=2
NormalizeComponent dim=3
SpliceComponent input-dim=3 context=-1:2
AffineComponentPreconditionedOnline input-dim=6 output-dim=9 rank-in=2 rank-out=2 param-stddev=2
MaxoutComponent input-dim=9 output-dim=3
NormalizeComponent dim=3
SpliceComponent input-dim=3 context=-7:2
AffineComponentPreconditionedOnline input-dim=6 output-dim=8 rank-in=2 rank-out=2 param-stddev=2
PnormComponent input-dim=8 output-dim=4 p=3
NormalizeComponent dim=4
AffineComponentPreconditionedOnline input-dim=4 output-dim=9 rank-in=2 rank-out=2 param-stddev=2
SoftmaxComponent dim=9
SumGroupComponent sizes=1:5:1:2
CONFIG
nnet-init "$work/config" - | nnet-am-init ../kaldi/final.mdl - - | nnet-adjust-priors - counts.txt pnorm.mdl
nnet-am-compute pnorm.mdl $feats ark:pnorm.posterior.ark

## nnet2: the convolutional recipe
cat >"$work/config" <<CONFIG
SpliceComponent input-dim=5 left-context=1 right-context=1
ScaleComponent dim=15 scale=0.1
Convolutional1dComponent input-dim=15 output-dim=12 patch-dim=2 patch-step=1 patch-stride=5
Convolutional1dComponent input-dim=12 output-dim=8 patch-dim=1 patch-step=1 patch-stride=4 appended-conv=true
MaxpoolingComponent input-dim=8 output-dim=4 pool-size=2 pool-stride=2
AffineComponent input-dim=4 output-dim=10 param-stddev=1
Convolutional1dComponent input-dim=10 output-dim=6 patch-dim=3 patch-step=2 patch-stride=5 appended-conv=true
NormalizeComponent dim=6
AffineComponent input-dim=6 output-dim=4 param-stddev=1
SoftmaxComponent dim=4
CONFIG
nnet-init "$work/config" convnet.raw
raw-nnet-copy --binary=false convnet.raw convnet.txt
nnet-compute convnet.raw $feats ark:convnet.posterior.ark
