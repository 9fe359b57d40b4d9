// std gets random bytes from `ProcessPrng`, which Wine 8 lacks. This library has it, for the tests under Wine.

#include <windows.h>

// Windows documents this function as `RtlGenRandom`.
BOOLEAN WINAPI SystemFunction036(PVOID bytes, ULONG length);

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T length) {
    return SystemFunction036(bytes, (ULONG)length);
}
