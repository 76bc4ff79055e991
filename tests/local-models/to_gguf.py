"""to_gguf.py FOLDER: writes FOLDER/model.gguf from the files of a dense Granite 4.0 model.

llama.cpp's own converter would need PyTorch.
"""
import json
import sys
from pathlib import Path

import gguf
import numpy

folder = Path(sys.argv[1])
config, tokenizer = (json.loads((folder / name).read_text()) for name in ("config.json", "tokenizer.json"))
heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]

out = gguf.GGUFWriter(folder / "model.gguf", "granite")
out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
out.add_block_count(config["num_hidden_layers"])
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_feed_forward_length(config["shared_intermediate_size"])
out.add_head_count(heads)
out.add_head_count_kv(kv_heads)
out.add_rope_freq_base(config["rope_theta"])
out.add_layer_norm_rms_eps(config["rms_norm_eps"])
out.add_attention_scale(config["attention_multiplier"])
out.add_embedding_scale(config["embedding_multiplier"])
out.add_residual_scale(config["residual_multiplier"])
out.add_logit_scale(config["logits_scaling"])

vocabulary = tokenizer["model"]["vocab"]
kinds = {it["content"]: gguf.TokenType.CONTROL if it["special"] else gguf.TokenType.USER_DEFINED for it in tokenizer["added_tokens"]}
tokens = sorted(vocabulary, key=vocabulary.get)
out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre("dbrx")
out.add_token_list(tokens)
out.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
out.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
out.add_bos_token_id(config["bos_token_id"])
out.add_eos_token_id(config["eos_token_id"])
out.add_add_bos_token(False)
out.add_chat_template((folder / "chat_template.jinja").read_text())

stored = (folder / "model.safetensors").read_bytes()
start = 8 + int.from_bytes(stored[:8], "little")
index = json.loads(stored[8:start])


def read(name):
    """The weights are bfloat16, which is the upper half of a float32."""
    entry = index[f"model.{name}.weight"]
    first, end = entry["data_offsets"]
    halves = numpy.frombuffer(stored, numpy.uint16, (end - first) // 2, start + first)
    return (halves.astype(numpy.uint32) << 16).view(numpy.float32).reshape(entry["shape"])


def write(name, weights):
    kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
    out.add_tensor(f"{name}.weight", gguf.quantize(weights, kind), raw_dtype=kind)


def in_pairs(weights, count):
    """GGUF rotates neighbouring rows of a head together, and the original its two halves."""
    return weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


write("token_embd", read("embed_tokens"))
write("output_norm", read("norm"))
for number in range(config["num_hidden_layers"]):
    layer = f"layers.{number}"
    gate, up = numpy.split(read(f"{layer}.shared_mlp.input_linear"), 2)
    parts = {
        "attn_norm": read(f"{layer}.input_layernorm"),
        "attn_q": in_pairs(read(f"{layer}.self_attn.q_proj"), heads),
        "attn_k": in_pairs(read(f"{layer}.self_attn.k_proj"), kv_heads),
        "attn_v": read(f"{layer}.self_attn.v_proj"),
        "attn_output": read(f"{layer}.self_attn.o_proj"),
        "ffn_norm": read(f"{layer}.post_attention_layernorm"),
        "ffn_gate": gate,
        "ffn_up": up,
        "ffn_down": read(f"{layer}.shared_mlp.output_linear"),
    }
    for name, weights in parts.items():
        write(f"blk.{number}.{name}", weights)

out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
