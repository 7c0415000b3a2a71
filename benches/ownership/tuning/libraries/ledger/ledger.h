#pragma once
void ledger_global_init(void);
int ledger_precision(void);
