"""The samples and other programs beside hand-tuned peers: the suite that runs if none is named."""
