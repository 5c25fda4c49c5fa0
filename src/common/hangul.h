/* The jamo of hangul.pxd, in the order of Unicode's syllables. */
#pragma once
#include <stddef.h>

static const wchar_t INITIALS[] = L"ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ";
static const wchar_t FINALS[] = L"ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ";
/* Each jamo that takes two keys, and then those keys. */
static const wchar_t PAIRS[] =
    L"ㅘㅗㅏ" L"ㅙㅗㅐ" L"ㅚㅗㅣ" L"ㅝㅜㅓ" L"ㅞㅜㅔ" L"ㅟㅜㅣ" L"ㅢㅡㅣ" L"ㄳㄱㅅ" L"ㄵㄴㅈ"
    L"ㄶㄴㅎ" L"ㄺㄹㄱ" L"ㄻㄹㅁ" L"ㄼㄹㅂ" L"ㄽㄹㅅ" L"ㄾㄹㅌ" L"ㄿㄹㅍ" L"ㅀㄹㅎ" L"ㅄㅂㅅ";
