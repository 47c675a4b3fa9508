"""A stand-in for an outside booking system. It uses only the standard library, to stay small."""
