/** Many components and commands derive the same things from the same state. */
export function rememberLast<Inputs extends unknown[], Result>(
  derive: (...inputs: Inputs) => Result,
): (...inputs: Inputs) => Result {
  let last: { inputs: Inputs; result: Result } | undefined;
  return (...inputs) => {
    if (!last?.inputs.every((input, i) => input === inputs[i])) last = { inputs, result: derive(...inputs) };
    return last.result;
  };
}
