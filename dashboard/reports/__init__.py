"""From report files to one priced dataset."""
