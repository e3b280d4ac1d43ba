"""The steps that a sub-GEN is made of. Each kind builds its own transducer."""
