

acmekkkkkkkkkkkkkkkk 