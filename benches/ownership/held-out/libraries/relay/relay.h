#pragma once
int RelayStartupOnce(void);
