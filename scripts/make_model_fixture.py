#!/usr/bin/env python3
"""Rewrites the tokens and vectors in reference.jsonl with those of Hugging Face's transformers.

Usage: scripts/make_model_fixture.py, after `pip install torch transformers`. To add a case, add a line with its "text".
"""

import json
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

MODEL = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
FIXTURE = Path(__file__).parent.parent / "src/search/meaning/model/reference.jsonl"

tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
model = AutoModel.from_pretrained(MODEL, revision=REVISION).float()

lines: list[str] = []
for line in FIXTURE.read_bytes().splitlines():
    text = json.loads(line)["text"]
    # As sentence-transformers does for this model: strip, take the first token's state, normalize.
    inputs = tokenizer(text.strip(), truncation=True, return_tensors="pt")
    with torch.no_grad():
        state = model(**inputs).last_hidden_state[0, 0]
    vector = [round(value, 5) for value in (state / state.norm()).tolist()]
    case = {"text": text, "tokens": inputs["input_ids"][0, 1:-1].tolist(), "vector": vector}
    lines.append(json.dumps(case, ensure_ascii=False, separators=(",", ":")) + "\n")
FIXTURE.write_text("".join(lines), encoding="utf-8")
