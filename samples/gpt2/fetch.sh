#!/usr/bin/env bash
# fetch.sh [FOLDER [MODEL]]: downloads a model from Hugging Face, or from $HF_ENDPOINT. A file that is there is kept.
set -euo pipefail
folder=${1:-distilgpt2}
model=${2:-distilbert/distilgpt2}

mkdir -p -- "$folder"
cd -- "$folder"
for file in config.json vocab.json merges.txt model.safetensors; do
  [[ ! -f $file ]] || continue
  echo "fetching $file" >&2
  # Under another name until it is whole.
  curl --fail --location --retry 3 --silent --show-error --output "$file.part" \
    "${HF_ENDPOINT:-https://huggingface.co}/$model/resolve/main/$file"
  mv "$file.part" "$file"
done
