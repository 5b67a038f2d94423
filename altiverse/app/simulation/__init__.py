"""`altiverse simulate`: runs a machine on a real avatar, and reports in words, JSON and a picture."""
