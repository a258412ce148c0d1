"""What is fitted once from references and then applied to each new item."""
