"""Prints expected.json: what the transformers library generates, greedily, for five prompts."""

import argparse
import json

import torch
import transformers

PROMPTS = [
    "The quick brown fox",
    "In 1969, the first astronauts to walk on the Moon didn't",
    "def fibonacci(n):\n    if n <= 1:\n        return",
    "Zoë ordered a crème brûlée in 東京 🗼 and said “",
    "A compiler is a program that  translates<|endoftext|>The weather today is",
]
TOKENS = 32


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a folder, or a name on Hugging Face")
    name = parser.parse_args().model
    tokenizer = transformers.GPT2TokenizerFast.from_pretrained(name)
    model = transformers.GPT2LMHeadModel.from_pretrained(name).to(torch.float32).eval()

    cases = []
    for prompt in PROMPTS:
        ids = tokenizer(prompt, return_tensors="pt")
        tokens = model.generate(**ids, max_new_tokens=TOKENS, do_sample=False)[0].tolist()
        text = prompt + tokenizer.decode(tokens[ids.input_ids.shape[1] :], clean_up_tokenization_spaces=False)
        cases.append(json.dumps({"prompt": prompt, "ids": tokens, "text": text}, ensure_ascii=False))
    made_by = {
        "command": f"python reference.py {name} > expected.json",
        "transformers": transformers.__version__,
        "torch": torch.__version__,
    }
    print(f'{{"made_by": {json.dumps(made_by)},\n "tokens": {TOKENS},\n "cases": [\n  ' + ",\n  ".join(cases) + "]}")


if __name__ == "__main__":
    main()
