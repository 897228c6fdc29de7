"""Times samples/gpt2 beside PyTorch and llama.cpp, on the same threads and at the same precision."""

import argparse
import json
import math
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import gguf
import torch
import transformers

PROMPT = 256
GENERATED = 64
WORD, WORD_TOKEN = " the", 262


class Times(NamedTuple):
    """In milliseconds."""

    prompt: float
    token: float


Contender = Callable[[], Times]


class Sample:
    def __init__(self, program: Path, model: Path, threads: int, cache: Path, bf16: bool) -> None:
        self.command = [str(program), "--model", str(model), "--prompt", WORD * PROMPT, "--time"]
        self.command += ["--bf16"] if bf16 else []
        self.settings = {"VCC_THREADS": str(threads), "VCC_CACHE_DIR": str(cache), "VCC_FALLBACK": "error"}

    def run(self, *options: str) -> str:
        environment = {**os.environ, **self.settings}
        return subprocess.run(
            [*self.command, *options], env=environment, capture_output=True, check=True
        ).stderr.decode()

    def __call__(self) -> Times:
        report = self.run("--tokens", str(GENERATED + 1), "--repeat", "2")
        prompt, count, rest = re.findall(r"in ([\d.]+) ms; then (\d+) tokens in ([\d.]+)", report)[-1]
        return Times(float(prompt), float(rest) / int(count))

    def first_token(self) -> tuple[float, float]:
        """The time to load, and then the time for the prompt, in a new process."""
        load, prompt = re.findall(r"([\d.]+) ms", self.run("--tokens", "1"))[:2]
        return float(load), float(prompt)


def pytorch(model: transformers.GPT2LMHeadModel) -> Contender:
    """A bare loop, which is faster than `generate`."""

    def run(tokens: int) -> Times:
        moments = [time.perf_counter()]
        ids, cache = torch.full((1, PROMPT), WORD_TOKEN), None
        for _ in range(tokens + 1):
            with torch.inference_mode():
                output = model(ids, past_key_values=cache, use_cache=True, logits_to_keep=1)
            ids, cache = output.logits.argmax(-1), output.past_key_values
            moments.append(time.perf_counter())
        return Times(1e3 * (moments[1] - moments[0]), 1e3 * (moments[-1] - moments[1]) / tokens)

    run(1)
    return lambda: run(GENERATED)


def write_gguf(model: transformers.GPT2LMHeadModel, path: Path, bf16: bool) -> None:
    """conda-forge's llama.cpp has no converter. llama-bench makes up its tokens, so it needs no tokenizer."""
    config = model.config
    writer = gguf.GGUFWriter(path, "gpt2")
    writer.add_block_count(config.n_layer)
    writer.add_context_length(config.n_positions)
    writer.add_embedding_length(config.n_embd)
    writer.add_feed_forward_length(config.n_inner or 4 * config.n_embd)
    writer.add_head_count(config.n_head)
    writer.add_layer_norm_eps(config.layer_norm_epsilon)
    writer.add_vocab_size(config.vocab_size)
    writer.add_tokenizer_model("none")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GPT2, config.n_layer)
    for name, tensor in model.named_parameters():
        is_matrix = tensor.ndim == 2 and "wpe" not in name
        cells = (tensor.T if is_matrix and "wte" not in name else tensor).detach().contiguous().numpy()
        kind = gguf.GGMLQuantizationType.BF16 if bf16 and is_matrix else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, (".weight", ".bias")), gguf.quantize(cells, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def llama_cpp(program: str, model: Path, threads: int) -> Contender:
    def milliseconds(*options: str) -> float:
        command = [program, "-m", str(model), "-t", str(threads), "-r", "1", "-o", "json", *options]
        output = subprocess.run(command, capture_output=True, check=True).stdout
        return float(json.loads(output)[0]["avg_ns"]) / 1e6

    return lambda: Times(
        milliseconds("-p", str(PROMPT), "-n", "0"),
        milliseconds("-p", "0", "-n", str(GENERATED), "-d", str(PROMPT)) / GENERATED,
    )


def race(contenders: dict[str, Contender], rounds: int) -> dict[str, Times]:
    """They take turns, and each keeps its best."""
    best = dict.fromkeys(contenders, Times(math.inf, math.inf))
    for _ in range(rounds):
        for name, contender in contenders.items():
            time.sleep(0.3)  # until the last one's threads stop spinning
            best[name] = Times(*map(min, best[name], contender()))
    return best


def compare(options: argparse.Namespace, folder: Path, bf16: bool) -> None:
    def load() -> transformers.GPT2LMHeadModel:
        return transformers.GPT2LMHeadModel.from_pretrained(options.model).eval()

    cold, warmed = (Sample(options.gpt2, options.model, options.threads, folder / name, bf16) for name in "cw")
    start = time.perf_counter()
    warmed.run("--warmup", "--tokens", str(GENERATED + 1))
    warmup = time.perf_counter() - start
    contenders: dict[str, Contender] = {"vcc": cold, "vcc, warmed": warmed}
    contenders["PyTorch"] = pytorch(load().to(torch.bfloat16 if bf16 else torch.float32))
    if llama_bench := shutil.which("llama-bench"):
        write_gguf(load().to(torch.float32), folder / "model.gguf", bf16)
        contenders["llama.cpp"] = llama_cpp(llama_bench, folder / "model.gguf", options.threads)
    else:
        print("llama-bench is not in PATH")

    best = race(contenders, options.rounds)
    print(f"\n{'bf16' if bf16 else 'float'} | Prompt, ms | A token, ms | vcc's speed: prompt | generation")
    for name, times in best.items():
        ratios = [theirs / ours for theirs, ours in zip(times, best["vcc"], strict=True)]
        print(f"{name} | {times.prompt:.1f} | {times.token:.2f} | {ratios[0]:.2f} | {ratios[1]:.2f}")
    firsts = [(cold.first_token(), warmed.first_token()) for _ in range(options.rounds)]
    for name, runs in zip(("cold", "warmed"), zip(*firsts, strict=True), strict=True):
        loading, prompt = (statistics.median(column) for column in zip(*runs, strict=True))
        print(f"First token, {name}: {loading:.0f} ms to load and {prompt:.0f} ms for the prompt")
    print(f"--warmup took {warmup:.1f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpt2", type=Path, help="the sample's executable")
    parser.add_argument("model", type=Path, help="the model's folder")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--precision", nargs="+", choices=["float", "bf16"], default=["float", "bf16"])
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    transformers.logging.disable_progress_bar()
    print(f"{options.threads} threads, PyTorch {torch.__version__}, transformers {transformers.__version__}")
    for precision in options.precision:
        with tempfile.TemporaryDirectory() as folder:
            compare(options, Path(folder), precision == "bf16")


if __name__ == "__main__":
    main()
