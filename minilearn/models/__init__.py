"""The models, one family to a folder. No family imports another; `stack` alone combines them."""
