#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <stddef.h>

int main(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL)) return 1;
    EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (!eglDestroyContext(display, context)) return 1;
    eglTerminate(display);
    eglReleaseThread();
}
