"""Runs the cases on standard input in PyTorch, in float64, and writes what it finds as safetensors.

A signal is a list of matrices, one for each utterance. Wherever PyTorch has the layer, its own is used.
"""
import json
import struct
import sys

import torch
import torch.nn.functional as F
from torch.func import functional_call

torch.set_default_dtype(torch.float64)
torch.set_num_threads(1)


def affine(x, o, p, prefix=''):
    return F.linear(x, p[prefix + 'ltp'].T, p[prefix + 'bp'][0] if prefix + 'bp' in p else None)


def convolve(x, o, kernel, bias, groups=1):
    """`kernel` is (out, in, taps)."""
    dilation = o['dilation']
    if o['offsets']:
        low, high = min(0, *o['offsets']), max(0, *o['offsets'])
        taps = F.one_hot(torch.tensor(o['offsets']) - low, high - low + 1).double()
        kernel, dilation, padding = kernel @ taps, 1, (-low, high)
    else:
        reach = (o['kernel'] - 1) * dilation
        padding = (reach, 0) if o['causal'] else (reach // 2, reach - reach // 2)
    x = F.pad(x.T, padding, mode='replicate' if o.get('edges') == 'repeat' else 'constant')
    return F.conv1d(x, kernel, None if bias is None else bias[0], o.get('stride', 1), 0, dilation, groups).T


def convolution(x, o, p):
    return convolve(x, o, p['ltp'].view(-1, x.shape[1], p['ltp'].shape[1]).permute(2, 1, 0), p.get('bp'))


def convolution2d(x, o, p):
    image = F.pad(x, (0, 2 * o['hop'] + o['bands'], o['kernel'] // 2, o['kernel'] // 2))
    kernel = p['ltp'].T.reshape(-1, 1, o['kernel'], o['bands'])
    pairs = -(-(max(0, x.shape[1] - o['bands']) + o['hop']) // (2 * o['hop']))
    pooled = F.max_pool2d(F.conv2d(image[None], kernel, p['bp'][0], (o['stride'], o['hop'])), (1, 2))
    return pooled[..., :pairs].permute(1, 2, 0).flatten(1)


def peephole_lstm(x, o, p):
    """PyTorch has none."""
    h = c = torch.zeros(o['width'])
    pi, pf, po = p['peepholes'][0].chunk(3)
    outputs = []
    for row in affine(x, o, p):
        i, f, g, out = (row + h @ p['recurrent']).chunk(4)
        c = ((f + pf * c).sigmoid() * c + (i + pi * c).sigmoid() * g.tanh()).clamp(-o['cellLimit'], o['cellLimit'])
        h = (out + po * c).sigmoid() * c.tanh()
        outputs.append(h)
    return torch.stack(outputs)


def recurrent(module, x, o, p):
    if o['direction'] == 'backward':
        return recurrent(module, x.flip(0), {**o, 'direction': 'forward'}, p).flip(0)
    if o.get('peepholes'):
        return peephole_lstm(x, o, p)
    both = o['direction'] == 'both'
    weights = {}
    for ours, theirs in [('', '_l0'), ('reverse_', '_l0_reverse')][: 1 + both]:
        bias = p[ours + 'bp'][0]
        inner = p.get(ours + 'reset_bp')
        weights['weight_ih' + theirs] = p[ours + 'ltp'].T
        weights['weight_hh' + theirs] = p[ours + 'recurrent'].T
        weights['bias_ih' + theirs] = bias
        weights['bias_hh' + theirs] = torch.zeros_like(bias) if inner is None else F.pad(inner[0], (2 * o['width'], 0))
        if o.get('projection'):
            weights['weight_hr' + theirs] = p[ours + 'projection'].T
    extra = {'proj_size': o['projection']} if o.get('projection') else {}
    return functional_call(module(x.shape[1], o['width'], bidirectional=both, **extra), weights, x)[0]


def attention(x, o, p):
    length, size = len(x), x.shape[1] // o['heads']
    q, k, v = affine(x, o, p).view(length, 3, o['heads'], size).permute(1, 2, 0, 3)
    time = torch.arange(length)
    distance = time[None, :] - time[:, None]
    left, right = (length if o[side] == 'all' else o[side] for side in ['left', 'right'])
    mask = torch.zeros(length, length).masked_fill((distance < -left) | (distance > right), -torch.inf)
    if o['positions'] == 'rotary':
        turns = torch.exp(1j * time[:, None] * 10000 ** (-torch.arange(0, size, 2) / size))
        q, k = (torch.view_as_real(torch.complex(y[..., 0::2], y[..., 1::2]) * turns).flatten(-2) for y in [q, k])
    if o['positions'] == 'relative':
        vectors = p['distances'].T[distance.clamp(-o['maxDistance'], o['maxDistance']) + o['maxDistance']]
        mask = mask + torch.einsum('hid,ijd->hij', q, vectors) / size**0.5
    return affine(F.scaled_dot_product_attention(q, k, v, mask).transpose(0, 1).flatten(1), o, p, 'out_')


def pooling(x, o, p):
    statistic = {
        'mean': lambda run: run.mean(0),
        'max': lambda run: run.amax(0),
        'mean-deviation': lambda run: torch.cat([run.mean(0), (run.var(0, correction=0) + 1e-5).sqrt()]),
    }[o['statistic']]
    return torch.stack([statistic(run) for run in x.split(len(x) if o['window'] == 'utterance' else o['window'])])


BY_UTTERANCE = {
    'affine': affine,
    'bias': lambda x, o, p: x + p['bias'],
    'window': lambda x, o, p: x * p['window'],
    'relu': lambda x, o, p: F.relu(x),
    'gelu': lambda x, o, p: F.gelu(x),
    'swish': lambda x, o, p: F.silu(x),
    'glu': lambda x, o, p: F.glu(x),
    'layerNorm': lambda x, o, p: F.layer_norm(x, x.shape[1:], p['gain'][0], p['bp'][0], o['epsilon']),
    'convolution': convolution,
    'convolution2d': convolution2d,
    'slidingMax': lambda x, o, p: F.max_pool1d(x.T, 2 * o['reach'] + 1, 1, o['reach']).T,
    'margin': lambda x, o, p: x - x[:, :1],
    'depthwise': lambda x, o, p: convolve(x, o, p['ltp'].T[:, None], p.get('bp'), x.shape[1]),
    'lstm': lambda x, o, p: recurrent(torch.nn.LSTM, x, o, p),
    'gru': lambda x, o, p: recurrent(torch.nn.GRU, x, o, p),
    'attention': attention,
    'pooling': pooling,
}


def mix(x):
    """`mix` of src/base/random.ts, so that dropout has the same masks."""
    x = x & 0xFFFFFFFF
    x = (x ^ x >> 16) * 0x85EBCA6B & 0xFFFFFFFF
    x = (x ^ x >> 13) * 0xC2B2AE35 & 0xFFFFFFFF
    return x ^ x >> 16


def run(case, values, training):
    """Gives the scores, and the summed loss."""
    signals = {}
    for layer in case['layers']:
        kind, o = layer['type'], layer['options']
        p = {spec['key']: values[spec['id']] for spec in layer['parameters']}
        inputs = [signals[name] for name in layer['inputs']]
        lengths = [len(x) for x in inputs[0]] if inputs else case['lengths']
        whole = [torch.cat(x) for x in inputs]
        if kind in BY_UTTERANCE:
            signals[layer['id']] = [BY_UTTERANCE[kind](x, o, p) for x in inputs[0]]
            continue
        if kind == 'softmaxCe':
            targets = F.pad(whole[1], (0, whole[0].shape[1] - case['classes']))
            return whole[0], F.cross_entropy(whole[0], targets, reduction='sum', label_smoothing=o['smoothing'])
        if kind == 'ctc':
            texts = [labels[labels > 0] for labels in torch.tensor(case['labels']).split(case['lengths'])]
            padded = torch.nn.utils.rnn.pad_sequence(list(inputs[0])).log_softmax(2)
            counts = [len(text) for text in texts]
            return whole[0], F.ctc_loss(padded, torch.cat(texts), lengths, counts, reduction='sum', zero_infinity=True)
        if kind == 'features':
            y = torch.tensor(case['features']).view(sum(lengths), -1)
        elif kind == 'labels':
            y = F.one_hot(torch.tensor(case['labels']), case['classes']).double()
        elif kind == 'combiner':
            y = sum(weight * x for weight, x in zip(o['lambda'], whole))
        elif kind == 'batchNorm':
            moments = (p[key][0] for key in ['mean', 'variance', 'gain', 'bp'])
            y = F.batch_norm(whole[0], *moments, training, o['momentum'], o['epsilon'])
        elif kind == 'dropout':
            draws = mix(mix(case['random'] + layer['salt']) + torch.arange(whole[0].numel()) * 0x9E3779B9) >> 8
            kept = (draws >= torch.tensor(o['rate']).float() * 2**24).view_as(whole[0])
            y = whole[0] * kept / (1 - o['rate']) if training else whole[0]
        else:
            raise ValueError(kind)
        signals[layer['id']] = y.split(lengths)


def findings(case):
    specs = [spec for layer in case['layers'] for spec in layer['parameters']]
    values = {s['id']: torch.tensor(s['values']).double().view(s['rows'], -1).requires_grad_(s['rate'] > 0) for s in specs}
    trained = [s for s in specs if s['rate'] > 0]
    if case['steps'] == 1:
        _, loss = run(case, values, True)
        loss.backward()
        return {'loss': loss, 'output': run(case, values, False)[0], **{s['id']: values[s['id']].grad for s in trained}}

    update = case['update']
    groups = [{'params': [values[s['id']]], 'weight_decay': update['weightDecay'] * (s['role'] == 'weights')} for s in trained]
    optimiser = torch.optim.AdamW(groups, update['learningRate'], (update['momentum'], update['beta2']))
    losses = []
    for _ in range(case['steps']):
        optimiser.zero_grad()
        losses.append(run(case, values, True)[1] / len(case['labels']))
        losses[-1].backward()
        if update['clipNorm']:
            torch.nn.utils.clip_grad_norm_([values[s['id']] for s in trained], update['clipNorm'])
        optimiser.step()
    return {'losses': torch.stack(losses)}


header, data = {'__metadata__': {'torch': torch.__version__}}, b''
for case in json.load(sys.stdin):
    for name, tensor in findings(case).items():
        flat = tensor.flatten().tolist()
        header[f"{case['name']}: {name}"] = {'dtype': 'F32', 'shape': [1, len(flat)], 'data_offsets': [len(data), len(data) + 4 * len(flat)]}
        data += struct.pack(f'<{len(flat)}f', *flat)
text = json.dumps(header).encode()
with open(sys.argv[1], 'wb') as file:
    file.write(struct.pack('<Q', len(text)) + text + data)
