"""Long work. The jobs table is the truth; the broker is only a doorbell."""
