import subprocess
import sys
from pathlib import Path

import pytest

import halfhash
from tests.support import ROOT, run

SCRIPT = sys.executable, ROOT / "examples/search_text.py"
# No question shares a word of substance with its note.
NOTE_FOR = {
    "what should I cook for dinner?": "Fry the onions, add rice and simmer in stock.",
    "my vehicle makes a strange noise": "The garage will check the car's engine on Monday.",
    "when do I see the doctor?": "Clinic appointment for a blood test: Friday at nine.",
    "how much money do I owe?": "The credit card bill of 340 dollars is due soon.",
    "looking after a pet": "Feed the dog twice a day, and walk him each morning.",
    "holiday travel plans": "Book the flight to Lisbon and a hotel near the beach.",
}


@pytest.mark.slow
def test_each_question_finds_its_note_with_the_encoder_from_the_hub_or_a_folder():
    from examples.search_text import ONNX_MINILM, SentenceEncoder, hf_hub_download

    notes = list(NOTE_FOR.values())
    Path("notes.txt").write_text("\n\n".join(notes))
    run(*SCRIPT, "index", "notes.txt")

    folder = Path(hf_hub_download(ONNX_MINILM, "tokenizer.json")).parent
    printed = run(*SCRIPT, "search", "notes.txt", "looking after a pet", "--encoder", folder)
    assert printed.decode().splitlines()[0].endswith(f"  9: {notes[4]}")

    queries = SentenceEncoder(str(folder)).embed(list(NOTE_FOR))
    ids = halfhash.Index.load("notes.txt.hhi").search(queries, k=1)[1]
    assert ids.ravel().tolist() == [1, 3, 5, 7, 9, 11]

    Path("notes.txt").write_text(notes[0])
    stale = subprocess.run([*SCRIPT, "search", "notes.txt", "pet"], capture_output=True, text=True)
    assert "older than the text" in stale.stderr
