/* What follows the last dot of a name, for code.pxd. The lists are sorted, and part of the noise
   version. An ending that is also a common word is left out, as it may start a sentence. */
static const char FILE_ENDINGS[] =
    " apk avi bak bash bat bin bmp bz2 cfg conf cpp crt cs css csv dat db deb desktop dll dmg doc"
    " docx eps epub exe flac gif gpg gz hpp htm html ico ini ipynb iso jar java jpeg jpg js json"
    " jsonl jsx ko lock log lua md mkv mov mp3 mp4 msi npz odp ods odt ogg parquet pdf pem php png"
    " ppt pptx ps psd py pyc rar rb rpm rs rst rtf sh spm sql srt svg tar tex tgz tif tiff tmp tmx"
    " toml ts tsv tsx ttf txt wav webm webp whl xhtml xlf xliff xls xlsx xml xz yaml yml zip zst ";
static const char HIDDEN_FILES[] =
    " bashrc config env git gitconfig gitignore htaccess local profile ssh venv vimrc zshrc ";
static const char COUNTRY_DOMAINS[] =
    " ae ai al ar at au ba be bg br by ca cc ch cl cn co cy cz de dk ee es eu fi fm fr ge gg gl gr"
    " hk hr hu id ie il in io is it jp kr kz li lt lu lv ly md me mk mt mx nl no nu nz pl pt ro rs"
    " ru se sg si sk tr tv tw ua uk us uz vn za ";
static const char OTHER_DOMAINS[] = " app biz blog com dev edu gov info int mil net org wiki xyz ";
