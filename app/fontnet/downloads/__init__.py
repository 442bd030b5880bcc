"""Optional downloads: Google Fonts and the OCR models. No other package fetches a URL."""
