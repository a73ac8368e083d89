"""The network that scores phones and words: an adapted Whisper encoder, and two heads."""
