#pragma once

struct IEffect {
    virtual float apply(float sample) = 0;
    /* Destroys the effect. */
    virtual void dismiss() = 0;
};

struct IFactory {
    virtual int instantiate(const char *name, IEffect **effect) = 0;
    virtual int createPresets() = 0;
};

/* The type of GetPluginFactory. The plug-in owns the factory. */
using GetFactory = IFactory *();
