"""Methods that induce rules, and the protocol by which they plug in."""
