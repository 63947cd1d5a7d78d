from fettle_display import Display
