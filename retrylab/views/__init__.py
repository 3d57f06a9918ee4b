"""Charts and explorers. They draw results, and are the only users of Altair and widgets."""
