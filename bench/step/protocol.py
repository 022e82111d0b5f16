"""Opens each of the PyTorch programs, which pytorch.ts drives.

The argument holds the settings. Standard input holds arrays, and then lines with a number of steps to take. Standard
output gets a line that describes the device, and then the loss after each such request.
"""
import json
import sys

try:
    import torch
except ImportError:
    sys.exit("python3 has no torch")

given = json.loads(sys.argv[1])
device = given["device"]
if device == "cuda" and not torch.cuda.is_available():
    sys.exit(f"PyTorch {torch.__version__} sees no GPU")
# No TF32, which keeps only 10 bits of each factor.
torch.set_float32_matmul_precision("highest")
torch.backends.cudnn.allow_tf32 = False


def read(*shape, dtype=torch.float32):
    data = bytearray(sys.stdin.buffer.read(4 * torch.Size(shape).numel()))
    return torch.frombuffer(data, dtype=dtype).reshape(shape).to(device, copy=True)


def serve(step, where):
    """`step` gives the summed loss."""
    print(f"{torch.__version__}, eager, {where}", flush=True)
    for request in sys.stdin.buffer:
        for _ in range(int(request)):
            loss = step()
        # The copy comes last in the stream, so it waits for the update too.
        print(loss.item() / given["rows"], flush=True)
