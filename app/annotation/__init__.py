"""Labels, comments and moved boundaries: rows over tokens, which themselves never change."""
