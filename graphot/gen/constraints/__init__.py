"""What constraints count. Each kind builds its own transducer, or marks the choices of the steps."""
