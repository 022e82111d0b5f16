// Sets the loss scale for the next step, from the errors of this one.

@compute @workgroup_size(1)
fn main() {
  loss[0].peak = max(PEAK_KEPT * loss[0].peak, bitcast<f32>(atomicExchange(&loss[0].seen, 0u)));
}
