"""Eager float32 PyTorch, driven by pytorch.ts.

Standard input holds the frames, the labels, and each layer's weights and bias, and then lines with a number of
steps to take. Standard output gets a line that describes the device, and then the loss after each such request.
"""
import json
import sys

try:
    import torch
except ImportError:
    sys.exit("python3 has no torch")

given = json.loads(sys.argv[1])
dims, rows, rule, device = given["dims"], given["rows"], given["rule"], given["device"]
if device == "cuda" and not torch.cuda.is_available():
    sys.exit(f"PyTorch {torch.__version__} sees no GPU")
# No TF32, which keeps only 10 bits of each factor.
torch.set_float32_matmul_precision("highest")


def read(*shape, dtype=torch.float32):
    data = bytearray(sys.stdin.buffer.read(4 * torch.Size(shape).numel()))
    return torch.frombuffer(data, dtype=dtype).reshape(shape).to(device, copy=True)


frames = read(rows, dims[0])
labels = read(rows, dtype=torch.int32).long()
layers = [(read(m, n).requires_grad_(), read(n).requires_grad_()) for m, n in zip(dims, dims[1:])]
weights, biases = zip(*layers)
# The fused optimiser is the quickest. It decays through the velocity, which comes to the same within a few steps.
decay = rule["decay"] * (1 - rule["momentum"]) / rule["step"]
groups = [{"params": weights, "weight_decay": decay}, {"params": biases}]
optimiser = torch.optim.SGD(groups, lr=rule["step"], momentum=rule["momentum"], fused=True)


def step():
    values = frames
    for i, (weight, bias) in enumerate(layers):
        values = torch.addmm(bias, values.sigmoid_() if i else values, weight)
    loss = torch.nn.functional.cross_entropy(values, labels, reduction="sum")
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return loss


name = torch.cuda.get_device_name() if device == "cuda" else "the CPU"
print(f"{torch.__version__}, eager, on {name}", flush=True)
for request in sys.stdin.buffer:
    for _ in range(int(request)):
        loss = step()
    # The copy comes last in the stream, so it waits for the update too.
    print(loss.item() / rows, flush=True)
