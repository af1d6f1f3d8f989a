"""Check before training that the job fits in the available memory."""

from halfhash._memory import free_bytes

# The bytes of a job's main arrays, keyed by the advice that would shrink them.
MemoryEstimate = dict[str, int]

FEWER_ROWS = "Train on a sample of the rows"
FEWER_BITS = "Lower n_bits (--bits), or train on a sample of the rows"


def advice_to_lower(parameter: str) -> str:
    return f"Lower {parameter} (--param {parameter}=N), or train on a sample of the rows"


def add_estimates(*parts: MemoryEstimate) -> MemoryEstimate:
    advice = dict.fromkeys(key for part in parts for key in part)
    return {key: sum(part.get(key, 0) for part in parts) for key in advice}


def check_memory(estimate: MemoryEstimate) -> None:
    needed, free = sum(estimate.values()), free_bytes()
    if free is not None and needed > free:
        raise ValueError(
            f"Training needs about {needed / 1e9:,.2f} GB of memory, and {free / 1e9:,.2f} GB is "
            f"free. {max(estimate, key=estimate.__getitem__)}."
        )
