#pragma once
void gauge_init(void);
void gauge_report(int value);
