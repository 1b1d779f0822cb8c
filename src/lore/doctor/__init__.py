"""Say how the memory and its set-up stand, and repair them."""
