#pragma once
int sonarGetDeviceCount(void);
