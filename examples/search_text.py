"""Search the lines of a text file by meaning, with 48 bytes of code for each line.

    python examples/search_text.py index notes.txt
    python examples/search_text.py search notes.txt "what should I cook tonight?"

It needs onnxruntime, huggingface_hub, and tokenizers 1 or later. The first run downloads
all-MiniLM-L6-v2, unless --encoder names a folder with its tokenizer.json and onnx/model.onnx.
"""

import argparse
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Padding, Tokenizer, Truncation

import halfhash

ONNX_MINILM = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256  # Where all-MiniLM-L6-v2 cuts its input.
BATCH = 64
MIN_TRAINING_ROWS = 2_000


class SentenceEncoder:
    """`source` is a folder, or a model's name on the Hugging Face hub."""

    def __init__(self, source: str) -> None:
        tokenizer, network = (
            str(Path(source, name)) if Path(source).is_dir() else hf_hub_download(source, name)
            for name in ("tokenizer.json", "onnx/model.onnx")
        )
        self.tokenizer = Tokenizer.from_file(tokenizer).compile()
        self.network = onnxruntime.InferenceSession(network, providers=["CPUExecutionProvider"])

    def embed(self, texts: list[str]) -> NDArray[np.float32]:
        """The mean of each text's token vectors, at unit length."""
        batches = (texts[start : start + BATCH] for start in range(0, len(texts), BATCH))
        sums = np.vstack([self._sum_tokens(batch) for batch in batches])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def words(self, count: int) -> list[str]:
        """Whole words, drawn from the vocabulary."""
        words = sorted(w for w in self.tokenizer.get_vocab() if w.isalpha() and len(w) > 2)
        return np.random.default_rng(0).permutation(words)[:count].tolist()

    def _sum_tokens(self, texts: list[str]) -> NDArray[np.float32]:
        encodings = self.tokenizer.encode_batch(
            texts, padding=Padding(), truncation=Truncation(MAX_TOKENS)
        )
        ids = np.array([each.ids for each in encodings], np.int64)
        mask = np.array([each.attention_mask for each in encodings], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        return self.network.run(None, inputs)[0].sum(axis=1, where=mask[..., None] == 1)


def build_index(encoder: SentenceEncoder, lines: dict[int, str]) -> halfhash.Index:
    """Each line's number is its id."""
    texts = list(lines.values())
    # A few lines span few directions, and later ones would be coded badly. Words fill the rest.
    X = encoder.embed(texts + encoder.words(max(0, MIN_TRAINING_ROWS - len(texts))))
    model = halfhash.train(X, method="autoencoder", n_bits=X.shape[1], random_state=0)
    index = halfhash.Index(model, metric="cosine")
    index.add(X[: len(texts)], ids=list(lines))
    return index


def main() -> None:
    parser = argparse.ArgumentParser(description="Search the lines of a text file by meaning.")
    parser.add_argument("action", choices=["index", "search"])
    parser.add_argument("text", type=Path, help="a UTF-8 file; its index is TEXT.hhi")
    parser.add_argument("query", nargs="?")
    parser.add_argument("-k", type=int, default=5, help="lines to find")
    parser.add_argument("--encoder", default=ONNX_MINILM, help="a folder, or a name on the hub")
    given = parser.parse_args()
    if (given.action == "search") != bool(given.query) or given.k < 1:
        parser.error("search needs a query and a positive -k, and index takes no query.")
    try:
        numbered = enumerate(given.text.read_text("utf-8-sig").split("\n"), 1)
    except (OSError, UnicodeError) as error:
        parser.error(f"Cannot read {given.text}: {error}")
    if not (lines := {number: line for number, line in numbered if line.strip()}):
        parser.error(f"{given.text} holds no text.")

    saved = Path(f"{given.text}.hhi")
    if given.action == "index":
        build_index(SentenceEncoder(given.encoder), lines).save(saved)
        print(f"Wrote {saved}: {len(lines):,} lines.")
        return
    if not saved.exists() or saved.stat().st_mtime < given.text.stat().st_mtime:
        parser.error(f"{saved} is missing, or older than the text. Run the index action first.")
    query = SentenceEncoder(given.encoder).embed([given.query])
    distances, ids = halfhash.Index.load(saved).search(query, k=min(given.k, len(lines)))
    for distance, number in zip(distances[0], ids[0], strict=True):
        print(f"{1 - distance:.2f}  {number}: {lines[number]}")


if __name__ == "__main__":
    main()
