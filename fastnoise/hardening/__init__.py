"""Making a Hugging Face translation model robust to noise, by training its encoder."""
