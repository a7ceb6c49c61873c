"""The entry point. For a small description, most of the time goes into starting."""

import gc
import os


def run() -> None:
    # NumPy would start a thread for each core, and halogen has no large matrix products.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # the imports make many objects, and no garbage
    from .cli import main

    gc.freeze()
    gc.enable()
    main()


if __name__ == "__main__":
    run()
