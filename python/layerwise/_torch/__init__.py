"""Recording the layers of a torch.nn.Module. Only these modules import PyTorch."""
