excludedimports = ["huggingface_hub", "tqdm"]  # a built game carries its voices
