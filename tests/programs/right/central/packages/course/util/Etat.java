package course.util;

enum État { LIBRE, PRIS }
