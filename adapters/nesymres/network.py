"""The set encoder and decoder of Biggio et al. (2021). Attribute names are the checkpoint's."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from adapters.nesymres.vocabulary import PAD

BITS = 16
KeysValues = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class Sizes:
    width: int
    heads: int
    inducing_points: int
    pooled_vectors: int
    further_encoder_blocks: int
    decoder_layers: int
    feed_forward: int
    tokens: int = 60
    positions: int = 60
    columns: int = 4


def bits(values: Tensor) -> Tensor:
    """Sixteen bits for each float32 value, with the quirks that the model was trained on."""
    sign = (1 - torch.sign(values + 0.001)) / 2
    exponent = torch.where(values == 0, -15, torch.floor(torch.log2(values.abs())))
    mantissa = torch.floor(1024 * torch.frac(values.abs() / 2**exponent))
    packed = (exponent.int() + 15) % 32 * 1024 + mantissa.int()
    places = torch.arange(BITS - 2, -1, -1, dtype=torch.int32, device=values.device)
    return torch.cat([sign[..., None], packed[..., None] >> places & 1], dim=-1)


def _split(rows: Tensor, heads: int) -> Tensor:
    return torch.unflatten(rows, -1, (heads, -1)).transpose(1, 2)


def _attend(
    queries: Tensor, context: KeysValues, mask: Tensor | None = None, scale: float | None = None
) -> Tensor:
    keys, values = context
    mixed = functional.scaled_dot_product_attention(
        _split(queries, keys.shape[1]), keys, values, attn_mask=mask, scale=scale
    )
    return mixed.transpose(1, 2).flatten(2)


class _Block(nn.Module):
    def __init__(self, query_width: int, context_width: int, sizes: Sizes) -> None:
        super().__init__()
        self.heads = sizes.heads
        self.fc_q = nn.Linear(query_width, sizes.width)
        self.fc_k = nn.Linear(context_width, sizes.width)
        self.fc_v = nn.Linear(context_width, sizes.width)
        self.fc_o = nn.Linear(sizes.width, sizes.width)
        self.ln0 = nn.LayerNorm(sizes.width)
        self.ln1 = nn.LayerNorm(sizes.width)

    def forward(self, rows: Tensor, context: Tensor) -> Tensor:
        queries = self.fc_q(rows).expand(len(context), -1, -1)
        keys, values = (_split(layer(context), self.heads) for layer in (self.fc_k, self.fc_v))
        # The authors scale by the whole width, not by a head's.
        mixed = self.ln0(
            queries + _attend(queries, (keys, values), scale=queries.shape[-1] ** -0.5)
        )
        result: Tensor = self.ln1(mixed + self.fc_o(mixed).relu())
        return result


class _InducedBlock(nn.Module):
    def __init__(self, input_width: int, sizes: Sizes) -> None:
        super().__init__()
        self.I = nn.Parameter(torch.randn(1, sizes.inducing_points, sizes.width))
        self.mab0 = _Block(sizes.width, input_width, sizes)
        self.mab1 = _Block(input_width, sizes.width, sizes)

    def forward(self, rows: Tensor) -> Tensor:
        result: Tensor = self.mab1(rows, self.mab0(self.I, rows))
        return result


class _Pooling(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.S = nn.Parameter(torch.randn(1, sizes.pooled_vectors, sizes.width))
        self.mab = _Block(sizes.width, sizes.width, sizes)


class _Encoder(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        for unused in ("mean", "std"):
            self.register_buffer(unused, torch.tensor(0.5))
        self.selfatt1 = _InducedBlock(BITS * sizes.columns, sizes)
        self.selfatt = nn.Sequential(
            *(_InducedBlock(sizes.width, sizes) for _ in range(sizes.further_encoder_blocks))
        )
        self.outatt = _Pooling(sizes)

    def forward(self, point_bits: Tensor) -> Tensor:
        rows = self.selfatt(self.selfatt1(2 * point_bits.flatten(2) - 1))
        result: Tensor = self.outatt.mab(self.outatt.S, rows)
        return result


class _Attention(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.width, self.heads = sizes.width, sizes.heads
        projection = nn.Linear(sizes.width, 3 * sizes.width)
        self.in_proj_weight, self.in_proj_bias = projection.weight, projection.bias
        self.out_proj = nn.Linear(sizes.width, sizes.width)

    def context(self, rows: Tensor) -> KeysValues:
        keys, values = self._project(rows, slice(self.width, None)).chunk(2, dim=-1)
        return _split(keys, self.heads), _split(values, self.heads)

    def forward(self, rows: Tensor, context: KeysValues, mask: Tensor | None = None) -> Tensor:
        # Sequences that share one context, as a beam shares the memory, attend as one.
        queries = self._project(rows, slice(self.width)).reshape(len(context[0]), -1, self.width)
        result: Tensor = self.out_proj(_attend(queries, context, mask)).reshape(rows.shape)
        return result

    def _project(self, rows: Tensor, part: slice) -> Tensor:
        return functional.linear(rows, self.in_proj_weight[part], self.in_proj_bias[part])


class _DecoderLayer(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.self_attn = _Attention(sizes)
        self.multihead_attn = _Attention(sizes)
        self.linear1 = nn.Linear(sizes.width, sizes.feed_forward)
        self.linear2 = nn.Linear(sizes.feed_forward, sizes.width)
        self.norm1, self.norm2, self.norm3 = (nn.LayerNorm(sizes.width) for _ in range(3))

    def forward(
        self, rows: Tensor, memory: KeysValues, past: KeysValues | None, mask: Tensor
    ) -> tuple[Tensor, KeysValues]:
        keys, values = self.self_attn.context(rows)
        if past:
            keys, values = torch.cat([past[0], keys], dim=2), torch.cat([past[1], values], dim=2)
        rows = self.norm1(rows + self.self_attn(rows, (keys, values), mask))
        rows = self.norm2(rows + self.multihead_attn(rows, memory))
        return self.norm3(rows + self.linear2(self.linear1(rows).relu())), (keys, values)


class Network(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.sizes = sizes
        self.enc = _Encoder(sizes)
        self.tok_embedding = nn.Embedding(sizes.tokens, sizes.width)
        self.pos_embedding = nn.Embedding(sizes.positions, sizes.width)
        self._layers = [_DecoderLayer(sizes) for _ in range(sizes.decoder_layers)]
        self.decoder_transfomer = nn.ModuleDict({"layers": nn.ModuleList(self._layers)})
        self.fc_out = nn.Linear(sizes.width, sizes.tokens)

    def encode(self, tables: Tensor) -> list[KeysValues]:
        """Each decoder layer's view of a batch of (x_1, x_2, x_3, y) tables."""
        # Bits are made where the table lies, the CPU: log2 rounds otherwise on other devices.
        memory = self.enc(bits(tables).to(self.fc_out.weight.device))
        return [layer.multihead_attn.context(memory) for layer in self._layers]

    def decode(
        self, tokens: Tensor, memory: list[KeysValues], past: list[KeysValues] | None = None
    ) -> tuple[Tensor, list[KeysValues]]:
        """Next-token log-probabilities at the positions that `past` lacks, and the new past."""
        known = past[0][0].shape[2] if past else 0
        positions = torch.arange(tokens.shape[1], device=tokens.device)
        mask = (positions <= positions[known:, None]) & (tokens != PAD)[:, None, None]
        rows = self.tok_embedding(tokens[:, known:]) + self.pos_embedding(positions[known:])
        present = []
        for index, layer in enumerate(self._layers):
            rows, seen = layer(rows, memory[index], past[index] if past else None, mask)
            present.append(seen)
        return self.fc_out(rows).float().log_softmax(dim=-1), present
