"""Where networks run, and in what precision."""

import torch


def best_device() -> torch.device:
    # cuDNN's attention builds a kernel for each new length, and every utterance has its own.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def prefers_bfloat16(device: torch.device) -> bool:
    """Only processors with instructions for it: emulated, it is slower than float32."""
    capabilities = torch.cpu.get_capabilities()
    is_native = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    # ONEDNN_MAX_CPU_ISA can forbid them.
    return device.type == "cpu" and bool(is_native and torch.ops.mkldnn._is_mkldnn_bf16_supported())


def has_quick_integers(device: torch.device) -> bool:
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx2"))


def precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=prefers_bfloat16(device))
