// A Windows program that compiles HLSL with FXC or DXC, one request after another.
//
// A request is the line `fxc|dxc DEBUG PROFILE ENTRY LENGTH`, and that many bytes of HLSL.
// The answer is the line `LENGTH`, and that many bytes of errors: none, if it compiled.
// The flags are those of wgpu's Direct3D 12 back end, where DEBUG stands for `InstanceFlags::DEBUG`.

#define COBJMACROS
#include <d3dcompiler.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>

// MinGW has no header for DXC, so here are the methods that we call, at their places in each table.
typedef struct { const void *text; SIZE_T length; UINT encoding; } DxcBuffer;

typedef struct DxcResult { const struct {
    void *query_interface, *add_ref;
    ULONG (*release)(struct DxcResult *);
    HRESULT (*status)(struct DxcResult *, HRESULT *);
    void *result;
    HRESULT (*errors)(struct DxcResult *, ID3DBlob **);
} *methods; } DxcResult;

typedef struct DxcCompiler { const struct {
    void *query_interface, *add_ref, *release;
    HRESULT (*compile)(struct DxcCompiler *, const DxcBuffer *, LPCWSTR *, UINT32, void *, REFIID, DxcResult **);
} *methods; } DxcCompiler;

static const GUID DXC_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID DXC_COMPILER_3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID DXC_RESULT = {0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

typedef struct { char compiler[4], profile[16], entry[1024], *text; int debug; unsigned length; } Request;

static void *load(const char *library, const char *function) {
    void *found = (void *)GetProcAddress(LoadLibraryA(library), function);
    if (!found) { fprintf(stderr, "cannot load %s\n", library); exit(1); }
    return found;
}

static HRESULT fxc(const Request *request, ID3DBlob **errors) {
    static pD3DCompile compile;
    if (!compile) compile = load("d3dcompiler_47.dll", "D3DCompile");
    UINT flags = D3DCOMPILE_ENABLE_STRICTNESS | (request->debug ? D3DCOMPILE_DEBUG | D3DCOMPILE_SKIP_OPTIMIZATION : 0);
    ID3DBlob *code = NULL;
    HRESULT status = compile(request->text, request->length, "hlsl", NULL, NULL, request->entry, request->profile,
                             flags, 0, &code, errors);
    if (code) ID3D10Blob_Release(code);
    return status;
}

static HRESULT dxc(const Request *request, ID3DBlob **errors) {
    static DxcCompiler *compiler;
    if (!compiler) {
        HRESULT (*create)(REFCLSID, REFIID, DxcCompiler **) = load("dxcompiler.dll", "DxcCreateInstance");
        if (FAILED(create(&DXC_CLASS, &DXC_COMPILER_3, &compiler))) exit(1);
    }
    wchar_t entry[1024], profile[16];
    MultiByteToWideChar(CP_UTF8, 0, request->entry, -1, entry, ARRAYSIZE(entry));
    MultiByteToWideChar(CP_UTF8, 0, request->profile, -1, profile, ARRAYSIZE(profile));
    LPCWSTR flags[] = {L"hlsl", L"-E", entry, L"-T", profile, L"-HV", L"2018", L"-no-warnings", L"-Ges",
                       L"-enable-16bit-types", L"-Zi", L"-Od"};
    UINT32 count = ARRAYSIZE(flags) - (request->debug ? 0 : 2);
    DxcBuffer source = {request->text, request->length, CP_UTF8};
    DxcResult *result;
    HRESULT status = compiler->methods->compile(compiler, &source, flags, count, NULL, &DXC_RESULT, &result);
    if (FAILED(status)) return status;
    result->methods->status(result, &status);
    result->methods->errors(result, errors);
    result->methods->release(result);
    return status;
}

int main(void) {
    // A crash must end the process, not wait for a debugger.
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    Request request;
    while (scanf("%3s %d %15s %1023s %u", request.compiler, &request.debug, request.profile, request.entry,
                 &request.length) == 5 && getchar() == '\n') {
        request.text = malloc(request.length);
        if (fread(request.text, 1, request.length, stdin) != request.length) return 1;
        ID3DBlob *errors = NULL;
        HRESULT status = (request.compiler[0] == 'f' ? fxc : dxc)(&request, &errors);
        int length = errors ? strnlen(ID3D10Blob_GetBufferPointer(errors), ID3D10Blob_GetBufferSize(errors)) : 0;
        if (SUCCEEDED(status)) printf("0\n");
        else if (length) printf("%d\n%.*s", length, length, (char *)ID3D10Blob_GetBufferPointer(errors));
        else printf("16\nerror 0x%08lx", status);
        fflush(stdout);
        if (errors) ID3D10Blob_Release(errors);
        free(request.text);
    }
}
