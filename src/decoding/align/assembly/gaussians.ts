// Scores a frame under the eight diagonal Gaussians of a mixture at once.
// A mixture is their 8 constants, and then for each column their 8 means and their 8 halved precisions.

/** Stores the eight log likelihoods at `scores`, and gives the greatest. */
export function score(mixture: usize, frame: usize, width: i32, scores: usize): f32 {
  let low = v128.load(mixture);
  let high = v128.load(mixture, 16);
  for (const end = frame + 4 * <usize>width; frame < end; frame += 4, mixture += 64) {
    const x = v128.load32_splat(frame);
    low = f32x4.sub(low, distance(x, mixture + 32));
    high = f32x4.sub(high, distance(x, mixture + 48));
  }
  v128.store(scores, low);
  v128.store(scores, high, 16);
  const four = f32x4.pmax(low, high);
  const two = f32x4.pmax(four, v128.shuffle<f32>(four, four, 2, 3, 0, 1));
  return f32x4.extract_lane(f32x4.pmax(two, v128.shuffle<f32>(two, two, 1, 0, 3, 2)), 0);
}

function distance(x: v128, means: usize): v128 {
  const difference = f32x4.sub(x, v128.load(means));
  return f32x4.mul(f32x4.mul(difference, difference), v128.load(means, 32));
}
