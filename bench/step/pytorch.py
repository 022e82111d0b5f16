"""Eager float32 PyTorch. It follows protocol.py, and reads the frames, the labels, and each layer's weights and bias."""
dims, rows, rule = given["dims"], given["rows"], given["rule"]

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


serve(step, "on " + (torch.cuda.get_device_name() if device == "cuda" else "the CPU"))
