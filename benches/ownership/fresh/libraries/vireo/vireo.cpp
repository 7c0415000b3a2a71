#include "vireo.h"

#include <cstdlib>
#include <cstring>
#include <map>
#include <thread>
#include <vector>

namespace {

constexpr int kWidth = 32, kHeight = 24;

struct Trigger {
    int delay;
    std::vector<uint64_t> times;
};

struct Camera {
    int gain = 1;
    VIREO_TRIGGER lastTrigger = 0x100;
    std::map<VIREO_TRIGGER, Trigger *> triggers;
    std::thread stream;
};

Camera *from(VIREO_CAMERA camera) { return static_cast<Camera *>(camera); }

} // namespace

const VireoCaps *Vireo_GetDefaultCaps() { return new VireoCaps{strdup("VR-32"), kWidth, kHeight}; }

void Vireo_ReturnCaps(const VireoCaps *caps) {
    std::free(const_cast<char *>(caps->model));
    delete caps;
}

VireoStatus Vireo_OpenCamera(int index, VIREO_CAMERA *camera) {
    if (index != 0) return VIREO_BAD_ARGUMENT;
    *camera = new Camera;
    return VIREO_OK;
}

VireoStatus Vireo_CloseCamera(VIREO_CAMERA camera) {
    Vireo_JoinStream(camera);
    delete from(camera);
    return VIREO_OK;
}

VireoStatus Vireo_LoadProfile(VIREO_CAMERA camera, const char *settings) {
    char *copy = strdup(settings), *rest = copy;
    while (char *setting = strsep(&rest, ";"))
        if (!std::strncmp(setting, "gain=", 5)) from(camera)->gain = std::atoi(setting + 5);
#ifdef MENDED
    std::free(copy);
#else
    std::free(rest);
#endif
    return VIREO_OK;
}

int Vireo_GetGain(VIREO_CAMERA camera) { return from(camera)->gain; }

double Vireo_ReadTemperature(VIREO_CAMERA camera) {
    static const double darkLevel = [camera] {
        VireoFrame frame;
        if (Vireo_Snap(camera, &frame) != VIREO_OK) return 0.0;
        double level = frame.pixels[0];
#ifdef MENDED
        Vireo_Requeue(&frame);
#endif
        return level;
    }();
    return 20 + darkLevel + 0.1 * from(camera)->gain;
}

VireoStatus Vireo_Snap(VIREO_CAMERA camera, VireoFrame *frame) {
    void *pixels;
    if (posix_memalign(&pixels, 64, kWidth * kHeight)) return VIREO_BAD_ARGUMENT;
    std::memset(pixels, from(camera)->gain, kWidth * kHeight);
    *frame = {static_cast<uint8_t *>(pixels), kWidth * kHeight};
    return VIREO_OK;
}

VireoStatus Vireo_Requeue(VireoFrame *frame) {
    std::free(frame->pixels);
    *frame = {};
    return VIREO_OK;
}

VireoStatus Vireo_CreateStream(VIREO_CAMERA camera, int frames,
                               void (*ready)(const VireoFrame *, void *), void *user) {
    if (from(camera)->stream.joinable()) return VIREO_BAD_ARGUMENT;
    from(camera)->stream = std::thread([=] {
        VireoFrame frame;
        // The sensor's first frame is dark.
        if (Vireo_Snap(camera, &frame) != VIREO_OK) return;
#ifdef MENDED
        Vireo_Requeue(&frame);
#endif
        for (int at = 0; at < frames && Vireo_Snap(camera, &frame) == VIREO_OK; at++) {
            ready(&frame, user);
            Vireo_Requeue(&frame);
        }
    });
    return VIREO_OK;
}

VireoStatus Vireo_JoinStream(VIREO_CAMERA camera) {
    if (from(camera)->stream.joinable()) from(camera)->stream.join();
    return VIREO_OK;
}

VireoStatus Vireo_ConfigureTrigger(VIREO_CAMERA camera, int delay, VIREO_TRIGGER *id) {
    *id = ++from(camera)->lastTrigger;
    from(camera)->triggers[*id] = new Trigger{delay, std::vector<uint64_t>(8)};
    return VIREO_OK;
}

VireoStatus Vireo_Disarm(VIREO_CAMERA camera, VIREO_TRIGGER id) {
    auto entry = from(camera)->triggers.extract(id);
    if (!entry) return VIREO_BAD_ARGUMENT;
    delete entry.mapped();
    return VIREO_OK;
}
