"""A network of padded.ts in eager float32 PyTorch. It follows ../step/protocol.py.

Signals are utterances × time × width. Each function makes a layer from its options and starting values.
"""
import torch.nn.functional as F
from torch import nn

if device == "cuda":
    torch.set_default_device(device)

lengths = torch.tensor(given["lengths"])
layers, update = given["layers"], given["update"]
features = read(len(lengths), int(lengths[0]), layers[0]["width"])
labels = read(len(lengths) * -(-int(lengths[0]) // layers[-1]["stride"]), dtype=torch.int32).long()
values = [read(spec["rows"], spec["cols"]).squeeze(0) for spec in given["parameters"]]
weights, biases = [], []


def trained(value):
    parameter = nn.Parameter(value.contiguous())
    (weights if value.dim() > 1 else biases).append(parameter)
    return parameter


def rows_of(stride):
    return (lengths + stride - 1) // stride


def mask_of(stride):
    return torch.arange(rows_of(stride)[0]) < rows_of(stride)[:, None]


def affine(layer, o, p, prefix=""):
    weight = trained(p[prefix + "ltp"].T)
    bias = trained(p[prefix + "bp"]) if prefix + "bp" in p else None
    return lambda x: F.linear(x, weight, bias)


def convolution(layer, o, p):
    groups = layer["width"] if layer["type"] == "depthwise" else 1
    kernel = trained(p["ltp"].view(o["taps"], -1, layer["width"]).permute(2, 1, 0))
    bias = trained(p["bp"]) if "bp" in p else None
    mask = mask_of(layer["stride"] // o["stride"])[:, None].float()
    before, after = o["padding"]

    def apply(x):
        x = x.transpose(1, 2) * mask
        x, padding = (x, before) if before == after else (F.pad(x, (before, after)), 0)
        return F.conv1d(x, kernel, bias, o["stride"], padding, o["dilation"], groups).transpose(1, 2)

    return apply


def layer_norm(layer, o, p):
    gain, bias = trained(p["gain"]), trained(p["bp"])
    return lambda x: F.layer_norm(x, gain.shape, gain, bias, o["epsilon"])


def batch_norm(layer, o, p):
    """Over the rows that count."""
    gain, bias = trained(p["gain"]), trained(p["bp"])
    rows = mask_of(layer["stride"]).flatten().nonzero()[:, 0]
    norm = lambda x: F.batch_norm(x, p["mean"], p["variance"], gain, bias, True, o["momentum"], o["epsilon"])

    def apply(x):
        flat = x.flatten(0, 1)
        return flat.new_zeros(flat.shape).index_copy_(0, rows, norm(flat.index_select(0, rows))).view(x.shape)

    return apply


def lstm(layer, o, p):
    """A module for each direction, on padded batches. Those go to oneDNN, and packed sequences do not."""
    time, rows = torch.arange(rows_of(layer["stride"])[0]), rows_of(layer["stride"])[:, None]
    mirror = (torch.where(time < rows, rows - 1 - time, time) + len(time) * torch.arange(len(rows))[:, None]).flatten()

    def flip(x):
        return x.flatten(0, 1).index_select(0, mirror).view(x.shape)

    def direction(prefix, is_reversed):
        module = nn.LSTM(len(p[prefix + "ltp"]), o["width"], batch_first=True)
        module.weight_ih_l0, module.weight_hh_l0 = (trained(p[prefix + key].T) for key in ["ltp", "recurrent"])
        module.bias_ih_l0 = trained(p[prefix + "bp"])
        module.bias_hh_l0.requires_grad_(False).zero_()
        return (lambda x: flip(module(flip(x))[0])) if is_reversed else lambda x: module(x)[0]

    if o["direction"] != "both":
        return direction("", o["direction"] == "backward")
    both = direction("", False), direction("reverse_", True)
    return lambda x: torch.cat([each(x) for each in both], 2)


def attention(layer, o, p):
    """With rotary positions."""
    project, output = affine(layer, o, p), affine(layer, o, p, "out_")
    size, counts = layer["width"] // o["heads"], mask_of(layer["stride"])
    time = torch.arange(counts.shape[1])
    distance = time - time[:, None]
    left, right = (len(time) if o[side] == "all" else o[side] for side in ["left", "right"])
    mask = counts[:, None, None] & (distance >= -left) & (distance <= right) | (distance == 0)
    turns = torch.exp(1j * time[:, None, None] * 10000 ** (-torch.arange(0, size, 2) / size))

    def rotate(x):
        return torch.view_as_real(torch.view_as_complex(x.unflatten(3, (-1, 2))) * turns).flatten(3)

    def apply(x):
        q, k, v = project(x).unflatten(2, (3, o["heads"], size)).unbind(2)
        q, k, v = (y.transpose(1, 2) for y in [rotate(q), rotate(k), v])
        return output(F.scaled_dot_product_attention(q, k, v, mask).transpose(1, 2).flatten(2))

    return apply


def combiner(layer, o, p):
    first, second = o["lambda"]
    if first == 1:
        return lambda x, y: torch.add(x, y, alpha=second)
    return lambda x, y: torch.add(y if second == 1 else y * second, x, alpha=first)


LAYERS = {
    "features": lambda layer, o, p: lambda: features,
    "bias": lambda layer, o, p: lambda x: x + p["bias"],
    "window": lambda layer, o, p: lambda x: x * p["window"],
    "dropout": lambda layer, o, p: nn.Dropout(o["rate"]),
    "relu": lambda *_: F.relu,
    "gelu": lambda *_: F.gelu,
    "swish": lambda *_: F.silu,
    "glu": lambda *_: F.glu,
    "affine": affine,
    "convolution": convolution,
    "depthwise": convolution,
    "layerNorm": layer_norm,
    "batchNorm": batch_norm,
    "lstm": lstm,
    "attention": attention,
    "combiner": combiner,
}
for layer in layers:
    if layer["type"] not in LAYERS:
        sys.exit(f"the peers have no {layer['type']} layer here")
    layer["apply"] = LAYERS[layer["type"]](layer, layer["options"], {key: values[i] for key, i in layer["parameters"].items()})

groups = [{"params": weights, "weight_decay": update["weightDecay"]}, {"params": biases, "weight_decay": 0}]
optimiser = torch.optim.AdamW(groups, update["learningRate"], (update["momentum"], update["beta2"]), fused=True)
frames = sum(given["lengths"])


def step():
    signals = {}
    for layer in layers:
        signals[layer["id"]] = scores = layer["apply"](*(signals[name] for name in layer["inputs"]))
    del signals
    loss = F.cross_entropy(scores.flatten(0, 1), labels, ignore_index=-1, reduction="sum", label_smoothing=given["smoothing"])
    optimiser.zero_grad()
    (loss / frames).backward()
    if update["clipNorm"]:
        nn.utils.clip_grad_norm_(weights + biases, update["clipNorm"])
    optimiser.step()
    return loss


serve(step, f"{torch.get_num_threads()} threads" if device == "cpu" else torch.cuda.get_device_name())
